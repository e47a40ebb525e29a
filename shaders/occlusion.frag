#version 330
// How much of the objects' layer the real world hides. The depths around a pixel each vote, and
// those whose colour is like the pixel's count for more, which moves a ragged depth edge onto the
// edge in the picture. Missing depth votes against hiding.
#include "depth_noise.glsl"
uniform sampler2D real_depth;
uniform sampler2D real_picture;
uniform sampler2D layer_depth;
uniform vec2 layer_size;
uniform vec2 near_far_m;
uniform vec2 vote_radius;
out vec4 colour;

const int VOTERS = 24;
const int SCOUTS = 4;
const mat2 GOLDEN_TURN = mat2(-0.7374, 0.6755, -0.6755, -0.7374);
const float LIKE_COLOUR = 20.0 / 255.0;
const float MISSING_WEIGHT = 0.5;
// Depth cameras fatten near things, so hiding takes well over half of the vote.
const float MAJORITY = 0.7;

float vote_to_hide(float measured_m, float depth_m, float tolerance_m) {
    return measured_m > 0.0 ? clamp((depth_m - measured_m) / tolerance_m + 0.6, 0.0, 1.0) : 0.0;
}

void main() {
    vec2 here = gl_FragCoord.xy / layer_size;
    float stored = texelFetch(layer_depth, ivec2(gl_FragCoord.xy), 0).r;
    float depth_m = 1.0 / mix(1.0 / near_far_m.x, 1.0 / near_far_m.y, stored);
    float tolerance_m = depth_tolerance_m(depth_m);
    vec3 own_colour = textureLod(real_picture, here, 0.0).rgb;
    float own_vote = vote_to_hide(textureLod(real_depth, here, 0.0).r, depth_m, tolerance_m);

    float to_hide = 0.0, total = 1e-6;
    bool unanimous = true;
    vec2 bearing = vec2(1.0, 0.0);
    // The voters sit on a spiral, from the outside in.
    for (int i = 0; i < VOTERS; i++) {
        // Most pixels are empty or far from any edge, and can stop early.
        if (stored == 1.0 || (i == SCOUTS && unanimous)) break;
        float share = 1.0 - (float(i) + 0.5) / float(VOTERS);
        vec2 seat = here + bearing * vote_radius * mix(sqrt(share), share, 0.2);
        bearing = GOLDEN_TURN * bearing;
        float measured_m = textureLod(real_depth, seat, 0.0).r;
        vec3 unlike = (textureLod(real_picture, seat, 0.0).rgb - own_colour) / LIKE_COLOUR;
        float weight = (measured_m > 0.0 ? 1.0 : MISSING_WEIGHT) / (1.0 + dot(unlike, unlike));
        float vote = vote_to_hide(measured_m, depth_m, tolerance_m);
        unanimous = unanimous && vote == own_vote;
        to_hide += weight * vote;
        total += weight;
    }
    colour = vec4(0.0, 0.0, 0.0, smoothstep(MAJORITY - 0.18, MAJORITY + 0.18, to_hide / total));
}
