#version 330
uniform mat4 clip_from_camera;
in vec3 position;
in vec3 normal;
in vec4 paint;
in vec2 uv;
// For each instance:
in mat3 camera_from_model;
in vec3 centre;
in vec3 highlight;

out vec3 point_in_camera;
out vec3 normal_in_camera;
out vec4 surface_paint;
out vec2 surface_uv;
flat out vec3 rim_light;

void main() {
    mat3 m = camera_from_model;
    point_in_camera = m * position + centre;
    // The cofactors keep normals square to a stretched surface.
    normal_in_camera = normalize(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * normal);
    surface_paint = paint;
    surface_uv = uv;
    rim_light = highlight;
    gl_Position = clip_from_camera * vec4(point_in_camera, 1.0);
}
