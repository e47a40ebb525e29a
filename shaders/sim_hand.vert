#version 330
// Skins the hand and lights it, in the hand's own axes. Light is worked out at the vertices,
// which are about 3 mm apart: that is fine enough for skin, and cheap without a GPU.
const int BONES = 17;
const int CASTERS = 17;

uniform mat4 clip_from_hand;
uniform mat3x4 bones[BONES];        // the top three rows of each bone's matrix
uniform vec4 casters[2 * CASTERS];  // capsules: start and radius, then axis and 1 / length squared
uniform vec3 eye, up, to_lamp;
uniform vec3 ambient, key;
uniform vec3 back_colour, palm_colour, sleeve_colour;
uniform vec3 skin_square;           // corner and side
uniform float cuff;

in vec3 position, normal, bone, weight, flattened;

out vec3 lit;
out vec3 spot;  // in the skin texture; z is 1 on the palm side and -1 on the back
out vec2 extras;  // gloss, and how far into the sleeve

// How much of the ambient light and of the lamp's a capsule lets through to a point.
vec2 shade(vec4 start_radius, vec4 axis_scale, vec3 p, vec3 n) {
    vec3 start = start_radius.xyz - p, axis = axis_scale.xyz;
    float radius = start_radius.w, projected = -dot(start, axis);

    vec3 nearest = start + axis * clamp(projected * axis_scale.w, 0.0, 1.0);
    float inverse = inversesqrt(dot(nearest, nearest));
    float size = min(radius * inverse, 1.0);
    float hidden = 0.68 * max(dot(n, nearest) * inverse, 0.0) * size * (0.4 + 0.6 * size);

    // The point of the capsule that is nearest to the line toward the lamp.
    float slant = dot(axis, to_lamp);
    float along = (projected + dot(start, to_lamp) * slant) / (dot(axis, axis) - slant * slant + 1e-8);
    vec3 passing = start + axis * clamp(along, 0.0, 1.0);
    float ahead = dot(passing, to_lamp);
    float miss = (length(passing - ahead * to_lamp) - radius) / (0.003 + 0.3 * abs(ahead));
    float shadow = clamp(0.5 - 0.5 * miss, 0.0, 1.0) * clamp(ahead * 120.0 - 0.4, 0.0, 1.0);
    return 1.0 - vec2(hidden, shadow);
}

void main() {
    float into_sleeve = -position.y - cuff;
    float sleeved = smoothstep(-0.002, 0.004, into_sleeve);
    float fold = sin(position.y * 70.0 + normal.x * 4.0) * sin(normal.z * 3.0 + position.y * 31.0);
    vec3 dressed = position + normal * sleeved * (0.006 + 0.002 * fold);

    mat3x4 pose = bones[int(bone.x)] * weight.x + bones[int(bone.y)] * weight.y
        + bones[int(bone.z)] * weight.z;
    vec3 p = vec4(dressed, 1.0) * pose;
    vec3 n = normalize(vec4(normal + vec3(0.0, 0.4 * sleeved * fold, 0.0), 0.0) * pose);

    // Written out, because software GL fetches a uniform that a loop indexes once for each vertex.
    #define ONE(i) shade(casters[2 * (i)], casters[2 * (i) + 1], p, n)
    #define THREE(i) ONE(i) * ONE(i + 1) * ONE(i + 2)
    vec2 clear = THREE(0) * THREE(3) * THREE(6) * THREE(9) * THREE(12) * ONE(15) * ONE(16);
    float open = clear.x, sunlit = clear.y;

    vec3 to_eye = normalize(eye - p);
    float facing = max(dot(n, to_eye), 0.0);
    // Light travels under the skin, so it wraps around, and what is in shade turns red.
    vec3 bleed = mix(vec3(0.32, 0.16, 0.12), vec3(0.1), sleeved);
    vec3 direct = max((dot(n, to_lamp) + bleed) / (1.0 + bleed), 0.0) * mix(0.15, 1.0, sunlit);
    vec3 around = pow(vec3(open), 1.35 - 1.5 * bleed) * (0.26 + 0.2 * dot(n, up) + 0.68 * facing * facing);
    vec3 light = ambient * around + key * direct * (0.4 + 0.6 * open);

    float palmar = smoothstep(-0.6, 0.4, flattened.z) * smoothstep(-0.05, 0.01, position.y);
    vec3 albedo = mix(mix(back_colour, palm_colour, palmar), sleeve_colour, sleeved);
    lit = albedo * pow(light, vec3(1.0 / 2.2));

    // Gloss adds light, so it shows most on dark skin.
    float gloss = 0.1 * pow(max(dot(n, normalize(to_eye + to_lamp)), 0.0), 18.0) * sunlit * key.g;
    gloss += 0.04 * pow(max(dot(n, normalize(to_eye + 0.35 * up)), 0.0), 14.0) * ambient.g;
    gloss += 0.1 * pow(1.0 - facing, 3.0) * (0.6 + 0.4 * dot(n, up)) * ambient.g;
    float sheen = sqrt(lit.g * lit.g + gloss * open * open) - lit.g;
    gl_Position = clip_from_hand * vec4(p, 1.0);
    spot = vec3((flattened.xy - skin_square.xy) / skin_square.z, flattened.z);
    extras = vec2(sheen * (1.0 - sleeved), sleeved);
}
