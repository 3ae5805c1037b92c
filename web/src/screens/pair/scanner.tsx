import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import decodeQR from "qr/decode.js";
import { INVITATION_MARK } from "../../core/invitation";
import { Warning } from "../../ui/screen";

const LOOK_EVERY = 120;

function read(video: HTMLVideoElement, canvas: HTMLCanvasElement): string | undefined {
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context || video.videoWidth === 0) return;
  [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
  context.drawImage(video, 0, 0);
  try {
    return decodeQR(context.getImageData(0, 0, canvas.width, canvas.height));
  } catch {
    // Most frames hold no code.
  }
}

/** Shows the camera's picture until it finds an invitation's QR code. The picture never leaves the device. */
export function Scanner({ onLink }: { onLink: (link: string) => void }): JSX.Element {
  const video = useRef<HTMLVideoElement>(null);
  const [hint, setHint] = useState("Point the camera at the code on the computer.");
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    const canvas = document.createElement("canvas");
    const camera = navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment", width: { ideal: 1280 } } });
    camera.then((stream) => video.current && (video.current.srcObject = stream)).catch(() => setFailed(true));
    const looking = setInterval(() => {
      const text = video.current && read(video.current, canvas);
      if (text?.includes(INVITATION_MARK)) onLink(text);
      else if (text) setHint("That code is no Assent invitation.");
    }, LOOK_EVERY);
    return () => {
      clearInterval(looking);
      camera.then((stream) => stream.getTracks().forEach((track) => track.stop())).catch(console.warn);
    };
  }, []);
  if (failed) return <Warning>The camera cannot be used. Allow it in the browser’s settings, or paste the link instead.</Warning>;
  return (
    <>
      <video ref={video} class="camera" autoplay muted playsInline aria-label="Camera" />
      <p class="pending" role="status">
        {hint}
      </p>
    </>
  );
}
