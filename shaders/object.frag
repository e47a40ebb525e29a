#version 330
// Lights a surface in linear colour, and writes it as sRGB.
uniform vec3 room_light;
uniform vec3 up;
uniform vec3 toward_lamp;
uniform vec3 finish;  // metallic, roughness, alpha cutoff
uniform vec3 glow;
uniform sampler2D colour_map;
uniform sampler2D surface_map;
uniform sampler2D glow_map;

in vec3 point_in_camera;
in vec3 normal_in_camera;
in vec4 surface_paint;
in vec2 surface_uv;
flat in vec3 rim_light;
out vec4 colour;

// The sRGB curve to within a quarter of a level, from square roots: software GL's pow is slow.
vec3 to_srgb(vec3 linear) {
    vec3 root2 = sqrt(linear), root4 = sqrt(root2), root8 = sqrt(root4);
    vec3 curve = 0.66200269 * root2 + 0.68412206 * root4 - 0.3235836 * root8 - 0.02254115 * linear;
    return mix(curve, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

void main() {
    vec4 paint = surface_paint;
    float metallic = finish.x, roughness = finish.y;
    vec3 glowing = glow;
#ifdef COLOUR_MAP
    paint *= texture(colour_map, surface_uv);
#endif
#ifdef SURFACE_MAP
    vec3 surface = texture(surface_map, surface_uv).rgb;
    metallic *= surface.b;
    roughness *= surface.g;
#endif
#ifdef GLOW_MAP
    glowing *= texture(glow_map, surface_uv).rgb;
#endif
#ifdef CUTOUT
    if (paint.a < finish.z) discard;
#endif
    vec3 normal = normalize(normal_in_camera) * (gl_FrontFacing ? 1.0 : -1.0);
    vec3 toward_eye = -normalize(point_in_camera);
    float facing = clamp(dot(normal, toward_eye), 0.0, 1.0);
    float grazing = (1.0 - facing) * (1.0 - facing);
    float lit = max(dot(normal, toward_lamp), 0.0);

    // A room is brighter above than below, and has one lamp.
    float diffuse = 0.36 + 0.16 * dot(normal, up) + 0.48 * lit;
    float mirrored = 0.6 + (0.55 - 0.3 * roughness) * dot(reflect(-toward_eye, normal), up);
    float spread = max(roughness * roughness, 0.04), spread2 = spread * spread;
    float halfway = max(dot(normal, normalize(toward_eye + toward_lamp)), 0.0);
    float lobe = halfway * halfway * (spread2 - 1.0) + 1.0;
    float glint = 0.15 * lit * spread2 / (lobe * lobe);
    vec3 reflectance = mix(vec3(0.04), paint.rgb, metallic) + 0.3 * (1.0 - roughness) * grazing * grazing;
    vec3 linear = room_light * (paint.rgb * (1.0 - metallic) * diffuse + reflectance * (mirrored + glint));
    linear += glowing + rim_light * (0.1 + grazing);

    colour = vec4(to_srgb(clamp(linear, 0.0, 1.0)), 1.0);
}
