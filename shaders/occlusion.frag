#version 330
// How much of the objects' layer the real world leaves visible. Measured depths around the pixel
// each vote, and those whose colour is like the pixel's count for more, which moves a ragged depth
// edge onto the edge in the picture. Missing depth casts no vote.
#include "depth_noise.glsl"
uniform sampler2D real_depth;
uniform sampler2D real_picture;
uniform sampler2D layer_depth;
uniform vec2 layer_size;
uniform vec2 near_far_m;
uniform vec2 vote_radius;
out vec4 colour;

const int SCOUTS = 4;
const int VOTERS = 16;

// The first seats are the outermost.
vec2 seat(int i) {
    vec2 corner = vec2(i & 1, (i >> 1) & 1) * 2.0 - 1.0;
    vec2 turn = i < 4 ? vec2(0.7, 0.0) : i < 8 ? vec2(0.5, 0.5) : i < 12 ? vec2(0.4, 0.0) : vec2(0.15, 0.15);
    return mat2(turn.x, turn.y, -turn.y, turn.x) * corner * vote_radius;
}

void main() {
    vec2 here = gl_FragCoord.xy / layer_size;
    float stored = texelFetch(layer_depth, ivec2(gl_FragCoord.xy), 0).r;
    float depth_m = 1.0 / mix(1.0 / near_far_m.x, 1.0 / near_far_m.y, stored);
    float tolerance_m = depth_tolerance_m(depth_m);
    vec3 own_colour = textureLod(real_picture, here, 0.0).rgb;
    float own_m = textureLod(real_depth, here, 0.0).r;

    float own_vote = clamp((own_m - depth_m) / tolerance_m + 1.0, 0.0, 1.0);
    float own_weight = own_m > 0.0 ? 0.5 : 0.0;
    float doubt = 0.02;  // a standing vote for showing, which decides where nothing is measured
    float shown = doubt + own_weight * own_vote, total = doubt + own_weight;
    bool unanimous = own_m > 0.0;
    for (int i = 0; i < VOTERS; i++) {
        // Most pixels are empty or far from any edge, and can stop early.
        if (stored == 1.0 || (i == SCOUTS && unanimous)) break;
        vec2 there = here + seat(i);
        float measured_m = textureLod(real_depth, there, 0.0).r;
        vec3 unlike = (textureLod(real_picture, there, 0.0).rgb - own_colour) * 12.0;
        float likeness = 1.0 / (1.0 + dot(unlike, unlike));
        float weight = measured_m > 0.0 ? likeness * likeness : 0.0;
        float vote = clamp((measured_m - depth_m) / tolerance_m + 1.0, 0.0, 1.0);
        unanimous = unanimous && measured_m > 0.0 && vote == own_vote;
        shown += weight * vote;
        total += weight;
    }
    colour = vec4(0.0, 0.0, 0.0, 1.0 - smoothstep(0.25, 0.75, shown / total));
}
