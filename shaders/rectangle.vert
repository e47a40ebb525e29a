#version 330
// A rectangle of whole pixels for each instance, drawn as a strip of four vertices.
uniform vec2 picture_size;
in vec4 rectangle;  // left, top, right, bottom
flat out vec2 top_left;

void main() {
    vec2 corner = mix(rectangle.xy, rectangle.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1));
    top_left = rectangle.xy;
    gl_Position = vec4(corner / picture_size * 2.0 - 1.0, 1.0, 1.0);
}
