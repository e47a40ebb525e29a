#version 330
uniform sampler2D atlas;

in vec2 spot;
in vec3 tint;

layout(location = 0) out vec4 colour;
layout(location = 1) out float depth_m;

void main() {
    colour = vec4(texture(atlas, spot).rgb * tint, 1.0);
    depth_m = 1.0 / gl_FragCoord.w;
}
