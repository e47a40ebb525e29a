#version 330
// A patch of the real surface under an object, for each instance.
uniform mat4 clip_from_camera;
in vec3 centre;
in vec3 radius_a;
in vec3 radius_b;
in float darkness;
out vec3 spot;  // across the patch from -1 to 1, then depth
flat out float full_darkness;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec3 point = centre + corner.x * radius_a + corner.y * radius_b;
    spot = vec3(corner, point.z);
    full_darkness = darkness;
    gl_Position = clip_from_camera * vec4(point, 1.0);
}
