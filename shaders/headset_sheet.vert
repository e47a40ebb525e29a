#version 330
// Lifts a grid over a picture to the picture's depths, and shows it to one eye through its lens.
uniform sampler2D relief_per_m;
uniform mat4 eye_from_picture;
uniform vec4 picture_edges;  // left, top, right and bottom, as x/z and y/z
uniform vec4 eye_edges;
uniform vec2 lens;
in vec2 place;
out vec2 uv;

// The radius on the screen that the lens shows at `seen`, by Newton's method.
float before_lens(float seen) {
    float r = min(seen, 1.0);
    for (int i = 0; i < 6; i++) {
        float r2 = r * r;
        r -= (r * (1.0 + r2 * (lens.x + r2 * lens.y)) - seen)
            / (1.0 + r2 * (3.0 * lens.x + 5.0 * r2 * lens.y));
    }
    return r;
}

void main() {
    uv = place;
    float nearness = textureLod(relief_per_m, place, 0.0).r;
    vec2 ray = mix(picture_edges.xy, picture_edges.zw, place);
    vec3 point = (eye_from_picture * vec4(ray, 1.0, nearness)).xyz;
    float seen = clamp(length(point.xy) / max(point.z, 1e-3), 1e-6, 5.0);
    vec2 on_screen = point.xy * before_lens(seen) / seen;
    vec2 across = (2.0 * on_screen - (eye_edges.xy + eye_edges.zw) * point.z)
        / (eye_edges.zw - eye_edges.xy);
    gl_Position = vec4(across.x, -across.y, 0.5 * point.z - 0.05 * nearness, point.z);
}
