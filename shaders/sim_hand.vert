#version 330
// Skins the hand and lights it, in the hand's own axes. Light is worked out at the vertices,
// which are about 3 mm apart: that is fine enough for skin, and cheap without a GPU.
const int BONES = 17;
const int CASTERS = 17;

uniform mat4 clip_from_hand;
uniform mat3x4 bones[BONES];        // the top three rows of each bone's matrix
uniform vec4 casters[2 * CASTERS];  // capsules: two ends, each with the radius in w
uniform vec3 eye, up, to_lamp;
uniform vec3 ambient, key;
uniform vec3 back_colour, palm_colour, sleeve_colour;
uniform vec3 skin_square;           // corner and side
uniform float cuff;

in vec3 position, normal, bone, weight, flattened;

out vec3 lit;
out vec3 spot;  // in the skin texture; z is 1 on the palm side and -1 on the back
out vec3 extras;  // gloss, how far into the sleeve, distance

void main() {
    float into_sleeve = -position.y - cuff;
    float sleeved = smoothstep(-0.002, 0.004, into_sleeve);
    float fold = sin(position.y * 70.0 + normal.x * 4.0) * sin(normal.z * 3.0 + position.y * 31.0);
    vec3 dressed = position + normal * sleeved * (0.006 + 0.002 * fold);

    mat3x4 pose = bones[int(bone.x)] * weight.x + bones[int(bone.y)] * weight.y
        + bones[int(bone.z)] * weight.z;
    vec3 p = vec4(dressed, 1.0) * pose;
    vec3 n = normalize(vec4(normal + vec3(0.0, 0.4 * sleeved * fold, 0.0), 0.0) * pose);

    float open = 1.0, sunlit = 1.0;
    for (int i = 0; i < CASTERS; i++) {
        vec3 start = casters[2 * i].xyz - p, axis = casters[2 * i + 1].xyz - casters[2 * i].xyz;
        float radius = casters[2 * i].w;

        vec3 nearest = start + axis * clamp(-dot(start, axis) / dot(axis, axis), 0.0, 1.0);
        float inverse = inversesqrt(dot(nearest, nearest));
        float size = min(radius * inverse, 1.0);
        open *= 1.0 - 0.85 * max(dot(n, nearest) * inverse, 0.0) * size * sqrt(size);

        // The capsule as the lamp sees it.
        vec3 a = start - to_lamp * dot(start, to_lamp), b = axis - to_lamp * dot(axis, to_lamp);
        float along = clamp(-dot(a, b) / (dot(b, b) + 1e-8), 0.0, 1.0);
        float ahead = dot(start + axis * along, to_lamp);
        float miss = (length(a + b * along) - radius) / (0.003 + 0.3 * abs(ahead));
        sunlit *= 1.0 - clamp(0.5 - 0.5 * miss, 0.0, 1.0) * clamp(ahead * 120.0 - 0.4, 0.0, 1.0);
    }

    vec3 to_eye = normalize(eye - p);
    float facing = max(dot(n, to_eye), 0.0);
    // Light travels under the skin, so it wraps around, and what is in shade turns red.
    vec3 bleed = mix(vec3(0.32, 0.16, 0.12), vec3(0.1), sleeved);
    vec3 direct = max((dot(n, to_lamp) + bleed) / (1.0 + bleed), 0.0) * mix(0.15, 1.0, sunlit);
    vec3 around = pow(vec3(open), 1.35 - 1.5 * bleed) * (0.26 + 0.2 * dot(n, up) + 0.68 * facing * facing);
    vec3 light = ambient * around + key * direct * (0.4 + 0.6 * open);

    float palmar = smoothstep(-0.35, 0.45, flattened.z) * smoothstep(-0.05, 0.01, position.y);
    vec3 albedo = mix(mix(back_colour, palm_colour, palmar), sleeve_colour, sleeved);
    lit = albedo * pow(light, vec3(1.0 / 2.2));

    // Gloss adds light, so it shows most on dark skin.
    float gloss = 0.1 * pow(max(dot(n, normalize(to_eye + to_lamp)), 0.0), 18.0) * sunlit * key.g;
    gloss += 0.05 * pow(max(dot(n, normalize(to_eye + 0.35 * up)), 0.0), 14.0) * ambient.g;
    gloss += 0.1 * pow(1.0 - facing, 3.0) * (0.6 + 0.4 * dot(n, up)) * ambient.g;
    float sheen = sqrt(lit.g * lit.g + gloss * open * open) - lit.g;
    gl_Position = clip_from_hand * vec4(p, 1.0);
    spot = vec3((flattened.xy - skin_square.xy) / skin_square.z, flattened.z);
    extras = vec3(sheen * (1.0 - sleeved), sleeved, gl_Position.w);
}
