#version 330
// A box around a line with round ends, for each instance. Units are pixels.
uniform vec2 picture_size;
in vec4 ends;
in float radius;
in vec4 paint;
out vec2 from_middle;  // along the line, and across it
flat out vec2 half_size;
flat out vec4 line_paint;

void main() {
    vec2 span = ends.zw - ends.xy;
    vec2 along = length(span) > 1e-3 ? normalize(span) : vec2(1.0, 0.0);
    half_size = vec2(length(span) / 2.0, radius);
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    from_middle = corner * (vec2(half_size.x, 0.0) + radius + 0.5);
    line_paint = paint;
    vec2 pixel = (ends.xy + ends.zw) / 2.0 + mat2(along, -along.y, along.x) * from_middle;
    gl_Position = vec4((pixel + 0.5) / picture_size * 2.0 - 1.0, 0.0, 1.0);
}
