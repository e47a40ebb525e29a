#version 330
uniform sampler2D skin;  // the back beside the palm: brightness, flush, nail
uniform vec3 back_colour, palm_colour;

in vec3 lit;
in vec3 spot;
in vec2 extras;

layout(location = 0) out vec4 colour;
layout(location = 1) out float depth_m;

void main() {
    // The two sides meet at the hand's rim, where their detail fades out.
    vec2 at = vec2(0.5 * (spot.x + step(0.0, spot.z)), spot.y);
    float strength = min(3.0 * abs(spot.z), 1.0) * (1.0 - extras.y) * step(0.0, spot.y);
    vec3 detail = (texture(skin, at).rgb - vec3(0.5, 0.5, 0.0)) * strength;

    vec3 rgb = lit * (1.0 + detail.r) * (1.0 + detail.g * vec3(0.03, -0.24, -0.2));
    rgb = mix(rgb, rgb * palm_colour / back_colour * vec3(1.06, 1.0, 1.03), 0.8 * detail.b);
    colour = vec4(rgb + extras.x * (1.0 + 4.0 * detail.r + detail.b), 1.0);
    depth_m = 1.0 / gl_FragCoord.w;
}
