// A textarea cannot say where its characters are, so a hidden copy of it is measured.

/**
 * Returns the places of some characters, from the top left corner of the whole text's box.
 * @param {HTMLTextAreaElement} area
 * @param {number[]} offsets in rising order
 * @returns {{top: number, left: number}[]}
 */
export function placesOf(area, offsets) {
  const copy = document.createElement("div");
  copy.className = "body-input body-copy";
  copy.dir = "auto";
  copy.style.width = `${area.clientWidth}px`;
  copy.style.padding = getComputedStyle(area).padding;
  const marks = offsets.map((offset, i) => {
    const mark = document.createElement("span");
    mark.textContent = area.value.slice(offset, offsets[i + 1] ?? offset + 100) || " ";
    return mark;
  });
  copy.append(area.value.slice(0, offsets[0]));
  for (const mark of marks) copy.append(mark);
  area.after(copy);
  const origin = copy.getBoundingClientRect();
  const places = marks.map((mark) => {
    const { top, left } = mark.getClientRects()[0] ?? origin;
    return { top: top - origin.top, left: left - origin.left };
  });
  copy.remove();
  return places;
}

/**
 * Returns the offset at which each line starts.
 * @param {string} text
 * @returns {number[]}
 */
export function lineStarts(text) {
  return [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
}
