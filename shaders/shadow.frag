#version 330
#include "depth_noise.glsl"
uniform sampler2D real_depth;
uniform vec2 picture_size;
in vec3 spot;
flat in float full_darkness;
out vec4 colour;

void main() {
    float inside = clamp(1.15 * (1.0 - dot(spot.xy, spot.xy)), 0.0, 1.0);
    // No shadow falls on what stands in front of the surface, nor beyond its edge.
    float measured_m = textureLod(real_depth, gl_FragCoord.xy / picture_size, 0.0).r;
    float astray = abs(measured_m - spot.z) / (0.02 + 3.0 * depth_tolerance_m(spot.z));
    float on_surface = measured_m > 0.0 ? clamp(2.0 - astray, 0.0, 1.0) : 1.0;
    colour = vec4(0.0, 0.0, 0.0, full_darkness * inside * inside * on_surface);
}
