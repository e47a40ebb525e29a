#version 330
// Smooths the objects' layer along its edges, for blending over the camera's picture.
uniform sampler2D layer;
uniform vec2 picture_size;
uniform float smoothing_px;
out vec4 colour;

void main() {
    vec2 pixel = 1.0 / picture_size, here = gl_FragCoord.xy * pixel;
    // Fragments run in squares of four. Each reads the block beyond its outer corner, so the
    // square's derivatives measure the edge over 4 x 4 pixels for the price of one read.
    vec2 outward = vec2(ivec2(gl_FragCoord.xy) & 1) - 0.5;
    float level = dot(texture(layer, here + outward * pixel), vec4(0.3, 0.5, 0.2, 1.0));
    vec2 along = vec2(-dFdy(level), dFdx(level));
    vec2 reach = along / max(length(along), 0.12) * smoothing_px * pixel;
    colour = 0.5 * (texture(layer, here + reach) + texture(layer, here - reach));
}
