"""A headset behind an OpenXR runtime, which knows its lenses and tracks the head."""

import ctypes
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import moderngl
import numpy as np
from scipy.spatial.transform import Rotation

from handspace.errors import SetupError
from handspace.geometry import Array, Pose, make_pose
from handspace.render.headset.optics import Eye
from handspace.render.headset.painter import Painter

os.environ.setdefault("XR_LOADER_DEBUG", "none")  # Our one line says what its many would.
try:
    import xr
except ImportError as error:
    xr, _import_error = None, error

_OPENGL, _EGL = "XR_KHR_opengl_enable", "XR_MNDX_egl_enable"
_TIMESPEC = "XR_KHR_convert_timespec_time"
_GL_SRGB8_ALPHA8 = 0x8C43  # With GL_RGBA8, the runtime would encode our sRGB values again.
_FLIP_AXES = np.diag([1.0, -1.0, -1.0, 1.0])  # between OpenXR's and OpenCV's, either way
_IDLE_S = 0.02
_POLLING_S = 0.003
_START = "start the runtime (SteamVR, or monado-service) with the headset plugged in"
_REMEDIES = {
    "RuntimeUnavailableError": "no OpenXR runtime can be loaded; install SteamVR or Monado, and "
    "make it the active one or name its manifest in XR_RUNTIME_JSON",
    "FormFactorUnavailableError": "the OpenXR runtime finds no headset; plug it in and wake it",
    "ExtensionNotPresentError": "this OpenXR runtime takes no OpenGL; use SteamVR or Monado",
    **dict.fromkeys(
        ("InstanceLostError", "SessionLostError"), f"the OpenXR runtime has stopped; {_START}"
    ),
}


def describe_runtime() -> str:
    """The runtime and its headset, or a `SetupError` that says what is missing."""
    with ExitStack() as opened, _explained():
        instance, _ = _connect(opened)
        runtime = xr.get_instance_properties(instance).runtime_name
        headset = xr.get_system_properties(instance, _headset(instance)).system_name
        return f"{runtime.decode(errors='replace')}, {headset.decode(errors='replace')}"


class OpenXr:
    """Use it with its context current."""

    def __init__(self, gl: moderngl.Context) -> None:
        self.should_close = False
        self._running = False
        self._exposure: tuple[float, Array] = (np.nan, np.eye(3))
        with ExitStack() as opened, _explained():
            self._instance, self._extensions = instance, extensions = _connect(opened)
            system = _headset(instance)
            xr.get_opengl_graphics_requirements_khr(instance, system)  # or the session is refused
            binding = _bind_current_context(_EGL in extensions)
            request = xr.SessionCreateInfo(system_id=system, next=binding)
            self._session = session = xr.create_session(instance, request)
            opened.callback(_destroy, xr.destroy_session, session)  # and all that is made in it
            self._room, self._head = (
                xr.create_reference_space(session, xr.ReferenceSpaceCreateInfo(kind))
                for kind in (xr.ReferenceSpaceType.LOCAL, xr.ReferenceSpaceType.VIEW)
            )
            stereo = xr.ViewConfigurationType.PRIMARY_STEREO
            views = xr.enumerate_view_configuration_views(instance, system, stereo)
            self._swapchains = [_Swapchain(gl, session, view) for view in views]
            self._opened = opened.pop_all()

    def present(self, painter: Painter, exposed_s: float) -> float:
        with _explained():
            self._follow_events()
            if not self._running:  # The headset is asleep, or another program has it.
                return time.monotonic() + _IDLE_S
            state = xr.wait_frame(self._session)
            due_s = time.monotonic() + state.predicted_display_period / 1e9 - _POLLING_S
            xr.begin_frame(self._session)
            layer = self._paint(painter, exposed_s, state) if state.should_render else None
            layers = [] if layer is None else [ctypes.byref(layer)]
            xr.end_frame(
                self._session, xr.FrameEndInfo(state.predicted_display_time, layers=layers)
            )
            return due_s

    def close(self) -> None:
        self._opened.close()

    def _follow_events(self) -> None:
        with suppress(xr.EventUnavailable):
            while True:
                event = xr.poll_event(self._instance)
                if event.type == xr.StructureType.EVENT_DATA_SESSION_STATE_CHANGED:
                    self._enter(xr.EventDataSessionStateChanged.from_buffer(event).state)
                elif event.type == xr.StructureType.EVENT_DATA_INSTANCE_LOSS_PENDING:
                    raise xr.InstanceLostError

    def _enter(self, state: Any) -> None:
        if state == xr.SessionState.READY:
            stereo = xr.ViewConfigurationType.PRIMARY_STEREO
            xr.begin_session(self._session, xr.SessionBeginInfo(stereo))
            self._running = True
        elif state == xr.SessionState.STOPPING:
            xr.end_session(self._session)
            self._running = False
        elif state == xr.SessionState.EXITING:
            self.should_close = True
        elif state == xr.SessionState.LOSS_PENDING:
            raise xr.SessionLostError

    def _paint(self, painter: Painter, exposed_s: float, state: Any) -> Any:
        shown_at = state.predicted_display_time
        # The eyes are placed in the head, and the head in the room once, so that the two agree.
        request = xr.ViewLocateInfo(display_time=shown_at, space=self._head)
        _, views = xr.locate_views(self._session, request)
        room_from_head = self._locate_head(shown_at)
        space, room_from_now, now_from_then = self._head, np.eye(4), np.eye(3)
        if room_from_head is not None:  # Otherwise the picture stays with the head: never black.
            if exposed_s != self._exposure[0]:
                then = self._locate_head(self._runtime_time(exposed_s, state))
                self._exposure = exposed_s, (room_from_head if then is None else then)[:3, :3]
            space, room_from_now = self._room, room_from_head
            now_from_then = room_from_now[:3, :3].T @ self._exposure[1]

        painted = []
        for side, (view, swapchain) in enumerate(zip(views, self._swapchains, strict=True)):
            fov = view.fov
            edges = np.tan([fov.angle_left, -fov.angle_up, fov.angle_right, -fov.angle_down])
            eye = Eye(side, _from_xr(view.pose), tuple(edges))
            with swapchain.next_target() as target:
                painter.paint(eye, now_from_then, target, (0, 0, *target.size))
            pose = _to_xr(room_from_now @ eye.head_from_eye)
            painted.append(xr.CompositionLayerProjectionView(pose, fov, swapchain.whole_image))
        return xr.CompositionLayerProjection(space=space, views=painted)

    def _locate_head(self, runtime_time: int) -> Pose | None:
        with suppress(xr.TimeInvalidError):
            found = xr.locate_space(self._head, self._room, runtime_time)
            if found.location_flags & xr.SpaceLocationFlags.ORIENTATION_VALID_BIT:
                pose = _from_xr(found.pose)
                placed = found.location_flags & xr.SpaceLocationFlags.POSITION_VALID_BIT
                return pose if placed else make_pose(pose[:3, :3])
        return None

    def _runtime_time(self, monotonic_s: float, state: Any) -> int:
        if _TIMESPEC in self._extensions:
            moment = xr.timespec(*divmod(round(monotonic_s * 1e9), 10**9))
            return xr.convert_timespec_time_to_time_khr(self._instance, moment).value
        # A frame is begun about two periods ahead; the rig's camera delay takes up the rest.
        now = state.predicted_display_time - 2 * state.predicted_display_period
        return now + round((monotonic_s - time.monotonic()) * 1e9)


class _Swapchain:
    def __init__(self, gl: moderngl.Context, session: Any, view: Any) -> None:
        width, height = size = view.recommended_image_rect_width, view.recommended_image_rect_height
        request = xr.SwapchainCreateInfo(
            usage_flags=xr.SwapchainUsageFlags.COLOR_ATTACHMENT_BIT, format=_GL_SRGB8_ALPHA8,
            width=width, height=height, sample_count=1, face_count=1, array_size=1, mip_count=1,
        )  # fmt: skip
        self._handle = xr.create_swapchain(session, request)
        depth = gl.depth_renderbuffer(size)
        self._targets = [
            gl.framebuffer(gl.external_texture(image.image, size, 4, 0, "f1"), depth)
            for image in xr.enumerate_swapchain_images(self._handle, xr.SwapchainImageOpenGLKHR)
        ]
        everything = xr.Rect2Di(xr.Offset2Di(0, 0), xr.Extent2Di(*size))
        self.whole_image = xr.SwapchainSubImage(self._handle, everything)

    @contextmanager
    def next_target(self) -> Iterator[moderngl.Framebuffer]:
        target = self._targets[xr.acquire_swapchain_image(self._handle)]
        xr.wait_swapchain_image(self._handle, xr.SwapchainImageWaitInfo(xr.INFINITE_DURATION))
        target.use()
        target.clear(alpha=1)
        yield target
        xr.release_swapchain_image(self._handle)


@contextmanager
def _explained() -> Iterator[None]:
    if xr is None:
        raise SetupError(
            f"cannot load pyopenxr ({_import_error}); install Handspace with its extra: "
            'pip install ".[openxr]"'
        )
    try:
        yield
    except xr.XrException as error:
        kind = type(error).__name__
        raise SetupError(_REMEDIES.get(kind, f"OpenXR failed ({kind}); {_START}")) from error


def _connect(opened: ExitStack) -> tuple[Any, list[str]]:
    offered = {e.extension_name.decode() for e in xr.enumerate_instance_extension_properties()}
    extensions = [_OPENGL, *offered & {_EGL, _TIMESPEC}]
    request = xr.InstanceCreateInfo(
        application_info=xr.ApplicationInfo("Handspace"), enabled_extension_names=extensions
    )
    instance = xr.create_instance(request)
    opened.callback(_destroy, xr.destroy_instance, instance)
    return instance, extensions


def _destroy(destroy: Any, handle: Any) -> None:
    with suppress(xr.XrException):  # A runtime that has stopped has nothing left to free.
        destroy(handle)


def _headset(instance: Any) -> Any:
    return xr.get_system(instance, xr.SystemGetInfo(xr.FormFactor.HEAD_MOUNTED_DISPLAY))


def _bind_current_context(takes_egl: bool) -> Any:
    if sys.platform == "win32":
        from OpenGL import WGL

        return xr.GraphicsBindingOpenGLWin32KHR(WGL.wglGetCurrentDC(), WGL.wglGetCurrentContext())
    from OpenGL import EGL, GLX

    if context := GLX.glXGetCurrentContext():
        return xr.GraphicsBindingOpenGLXlibKHR(
            x_display=GLX.glXGetCurrentDisplay(),
            glx_drawable=GLX.glXGetCurrentDrawable(),
            glx_context=context,
        )
    if not takes_egl:
        raise SetupError("this OpenXR runtime needs a window; run under X11, without --headless")
    display, context = EGL.eglGetCurrentDisplay(), EGL.eglGetCurrentContext()
    config_id, config, count = EGL.EGLint(), (EGL.EGLConfig * 1)(), EGL.EGLint()
    EGL.eglQueryContext(display, context, EGL.EGL_CONFIG_ID, config_id)
    EGL.eglChooseConfig(
        display, [EGL.EGL_CONFIG_ID, config_id.value, EGL.EGL_NONE], config, 1, count
    )
    unloaded: Any = EGL.eglGetProcAddress
    find = ctypes.cast(unloaded.load(), xr.PFN_xrEglGetProcAddressMNDX)
    return xr.GraphicsBindingEGLMNDX(find, display, config[0], context)


def _from_xr(pose: Any) -> Pose:
    rotation = Rotation.from_quat(list(pose.orientation)).as_matrix()
    return _FLIP_AXES @ make_pose(rotation, list(pose.position)) @ _FLIP_AXES


def _to_xr(pose: Pose) -> Any:
    flipped = _FLIP_AXES @ pose @ _FLIP_AXES
    quaternion = Rotation.from_matrix(flipped[:3, :3]).as_quat()
    return xr.Posef(xr.Quaternionf(*quaternion), xr.Vector3f(*flipped[:3, 3]))
