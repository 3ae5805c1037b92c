/**
 * Drops the second tap of a double tap if the first has taken its button away, as Save does by closing its
 * sheet. That tap would land on whatever lay below.
 */
export function dropStrayTaps(): void {
  let first: Node | undefined;
  const check = (event: MouseEvent): void => {
    if (event.detail < 2) first = event.target as Node;
    else if (first?.isConnected === false) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("click", check, { capture: true });
}
