#version 330
uniform mat4 clip_from_model;
uniform vec2 atlas_size;

in vec3 position;
in vec2 atlas_pixel;
in vec3 light;  // baked

out vec2 spot;
out vec3 tint;

void main() {
    gl_Position = clip_from_model * vec4(position, 1.0);
    spot = atlas_pixel / atlas_size;
    tint = light;
}
