#version 330
// Averages the samples of the objects' layer, for blending over the camera's picture.
uniform sampler2DMS layer;
out vec4 colour;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    colour = 0.25 * (texelFetch(layer, pixel, 0) + texelFetch(layer, pixel, 1)
                   + texelFetch(layer, pixel, 2) + texelFetch(layer, pixel, 3));
}
