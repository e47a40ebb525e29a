#version 330
in vec2 from_middle;
flat in vec2 half_size;
flat in vec4 line_paint;
out vec4 colour;

void main() {
    float from_line = length(vec2(max(abs(from_middle.x) - half_size.x, 0.0), from_middle.y));
    colour = vec4(line_paint.rgb, 1.0) * line_paint.a * clamp(half_size.y + 0.5 - from_line, 0.0, 1.0);
}
