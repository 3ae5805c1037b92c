/** The longest time between the two taps of a double tap. */
const DOUBLE_TAP_WITHIN = 350;

/**
 * Drops the second tap of a double tap if the first has taken its button away, as Save does by closing its
 * sheet. That tap would land on whatever lay below.
 */
export function dropStrayTaps(): void {
  let first: { target: Node; at: number } | undefined;
  let byTouch = false;
  const check = (event: MouseEvent): void => {
    // An iPhone gives every tap a click count of 1, so a finger's second tap is told by its time.
    const second = event.detail > 1 || (byTouch && !!first && event.timeStamp - first.at < DOUBLE_TAP_WITHIN);
    if (!second) first = { target: event.target as Node, at: event.timeStamp };
    else if (first?.target.isConnected === false) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("pointerdown", (event) => (byTouch = event.pointerType === "touch"), { capture: true });
  addEventListener("click", check, { capture: true });
}
