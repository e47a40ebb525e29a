// How far a measured depth may plausibly lie from the truth. Stereo's error grows with its square.
float depth_tolerance_m(float depth_m) {
    return 0.004 + 0.008 * depth_m * min(depth_m, 4.0);
}
