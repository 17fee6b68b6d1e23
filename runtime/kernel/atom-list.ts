/** Some of a network's atoms, by index. It never allocates. */
export class AtomList {
  readonly items: Int32Array;
  size = 0;

  constructor(capacity: number) {
    this.items = new Int32Array(capacity);
  }

  push(atom: number): void {
    this.items[this.size++] = atom;
  }

  /** A Shell sort, because the built-in one needs a new view each time. Most lists are already in order. */
  sort(): void {
    const { items, size } = this;
    let ordered = 1;
    while (ordered < size && items[ordered - 1]! < items[ordered]!) ordered++;
    if (ordered >= size) return;
    for (let gap = size; gap > 1;) {
      gap = gap < 12 ? 1 : (gap / 3) | 1;
      for (let index = gap; index < size; index++) {
        const atom = items[index]!;
        let place = index;
        for (; place >= gap && items[place - gap]! > atom; place -= gap) items[place] = items[place - gap]!;
        items[place] = atom;
      }
    }
  }
}
