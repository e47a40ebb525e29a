// Whether the real world hides a virtual point. Measured depths around the pixel each vote, and
// those whose colour is like the pixel's count for more, which moves a ragged depth edge onto the
// edge in the picture. Missing depth casts no vote.
uniform sampler2D real_depth;
uniform sampler2D real_picture;
uniform vec2 picture_size;
uniform float vote_radius_px;

const int SCOUTS = 4;
const int VOTERS = 16;
const vec2 SEATS[VOTERS] = vec2[](
    vec2(0.92, 0.38), vec2(-0.38, 0.92), vec2(-0.92, -0.38), vec2(0.38, -0.92),
    vec2(0.38, 0.92), vec2(-0.92, 0.38), vec2(-0.38, -0.92), vec2(0.92, -0.38),
    vec2(0.55, 0.0), vec2(0.0, 0.55), vec2(-0.55, 0.0), vec2(0.0, -0.55),
    vec2(0.2, 0.2), vec2(-0.2, 0.2), vec2(-0.2, -0.2), vec2(0.2, -0.2));

// 1 where the measurement is behind the point, 0 where it is in front.
float behind(float measured_m, float depth_m, float tolerance_m) {
    return clamp((measured_m - depth_m) / tolerance_m + 1.0, 0.0, 1.0);
}

float visibility(float depth_m) {
    vec2 here = gl_FragCoord.xy / picture_size, reach = vote_radius_px / picture_size;
    float tolerance_m = depth_tolerance_m(depth_m);
    vec4 scouts_m = vec4(
        textureLod(real_depth, here + SEATS[0] * reach, 0.0).r,
        textureLod(real_depth, here + SEATS[1] * reach, 0.0).r,
        textureLod(real_depth, here + SEATS[2] * reach, 0.0).r,
        textureLod(real_depth, here + SEATS[3] * reach, 0.0).r);
    float own_m = textureLod(real_depth, here, 0.0).r;
    float clear = 0.0, hidden = 0.0;
    for (int i = 0; i <= SCOUTS; i++) {
        float measured_m = i < SCOUTS ? scouts_m[i] : own_m;
        float vote = measured_m > 0.0 ? behind(measured_m, depth_m, tolerance_m) : 1.0;
        clear += vote;
    }
    // Most pixels are far from any edge, and need no vote.
    int voters = clear > 4.5 || clear < 0.5 ? 0 : VOTERS;
    float own_weight = own_m > 0.0 ? 0.5 : 0.0;
    float shown = own_weight * behind(own_m, depth_m, tolerance_m) + 0.02, total = own_weight + 0.02;
    vec3 own_colour = vec3(0.0);
    for (int i = -1; i < voters && voters > 0; i++) {
        vec2 seat = i < 0 ? here : here + SEATS[max(i, 0)] * reach;
        vec3 colour = textureLod(real_picture, seat, 0.0).rgb;
        float measured_m = textureLod(real_depth, seat, 0.0).r;
        if (i < 0) own_colour = colour;
        vec3 unlike = (colour - own_colour) * 12.0;
        float weight = 1.0 / (1.0 + dot(unlike, unlike));
        weight = measured_m > 0.0 && i >= 0 ? weight * weight : 0.0;
        shown += weight * behind(measured_m, depth_m, tolerance_m);
        total += weight;
    }
    return voters == 0 ? step(2.5, clear) : smoothstep(0.25, 0.75, shown / total);
}
