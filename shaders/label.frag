#version 330
uniform sampler2D label;
flat in vec2 top_left;
out vec4 colour;

void main() {
    colour = texelFetch(label, ivec2(gl_FragCoord.xy - top_left), 0);
}
