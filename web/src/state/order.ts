/** Keeps replies in the order of their calls, since a relay may hold one back until after a later one. */
export class Order {
  private made = 0;
  private taken = 0;

  /** Notes a call. What it returns admits the reply: once, and only if no later call's was admitted. */
  next(): () => boolean {
    const turn = ++this.made;
    return () => {
      if (turn <= this.taken) return false;
      this.taken = turn;
      return true;
    };
  }
}
