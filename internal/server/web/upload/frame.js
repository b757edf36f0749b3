// Makes the frame that the editor's video shows its cover, and previews a cover in the video's shape.

import { find, toast } from "../ui/js/dom.js";
import { offer } from "../ui/js/upload.js";

const button = find(document, "#use-frame", HTMLButtonElement);
const video = find(document, "#video-picker video", HTMLVideoElement);
const cover = find(document, "#cover-picker", HTMLElement);

/** How long the page stays put after a tap, so that a second one meets no other control. */
const doubleTap = 500;

function followShape() {
  cover.toggleAttribute("data-upright", video.videoHeight > video.videoWidth);
}
video.addEventListener("loadedmetadata", followShape);
followShape();

button.addEventListener("click", (event) => {
  if (event.detail > 1) return;
  const refuse = () => toast(button.dataset.noFrame ?? "");
  if (video.readyState < video.HAVE_CURRENT_DATA) {
    refuse(); // a phone loads nothing until it is played
    return;
  }
  video.pause();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
  canvas.getContext("2d")?.drawImage(video, 0, 0);
  canvas.toBlob((frame) => {
    if (!frame) {
      refuse();
      return;
    }
    offer(cover, new File([frame], "frame.jpg", { type: frame.type }));
    // The cover's own place shows the progress, and then the result or the refusal.
    setTimeout(() => {
      cover.closest("details")?.setAttribute("open", "");
      cover.scrollIntoView({ block: "center" });
    }, doubleTap);
  }, "image/jpeg", 0.92);
});
