#version 330
// One triangle over the viewport. The picture's first row goes to the top.
out vec2 uv;

void main() {
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4((uv * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
