// Back and Forward lead to a view as it was left. The browser cannot do that itself: the lists scroll within the page,
// and their rows come later than the address.

const SCROLLERS = ['html', '.rows', '.graph', '.timeline'];
const PATIENCE_MS = 3000;

interface Place {
  scrolled: { selector: string; left: number; top: number }[];
  /** The address of the link that had the focus. */
  link: string | null | undefined;
}

const places = new Map<number, Place>();

/** Names the present step of the browser's history. */
function stepOfHistory(): number {
  if (history.state === null) history.replaceState(Math.random(), '');
  return history.state;
}

function placeNow(): Place {
  const scrolled = SCROLLERS.flatMap((selector) => {
    const box = document.querySelector(selector);
    return box ? { selector, left: box.scrollLeft, top: box.scrollTop } : [];
  });
  return { scrolled, link: document.querySelector('main a:focus')?.getAttribute('href') };
}

/** Gives whether all of it was there to go back to. */
function returnTo({ scrolled, link }: Place): boolean {
  const reached = scrolled.map(({ selector, left, top }) => {
    const box = document.querySelector(selector);
    box?.scrollTo(left, top);
    return box && Math.abs(box.scrollLeft - left) < 1 && Math.abs(box.scrollTop - top) < 1;
  });
  const followed = link && document.querySelector<HTMLElement>(`main a[href="${CSS.escape(link)}"]`);
  if (followed) followed.focus({ preventScroll: true });
  return reached.every(Boolean) && Boolean(followed || !link);
}

export function keepPlaces(): void {
  history.scrollRestoration = 'manual';
  let step = stepOfHistory();
  let frame = 0;
  // This comes before `hashchange`, so the view that is being left is still drawn.
  addEventListener('popstate', () => {
    cancelAnimationFrame(frame);
    places.set(step, placeNow());
    const left = step;
    step = stepOfHistory();
    const [place, end] = [step === left ? undefined : places.get(step), performance.now() + PATIENCE_MS];
    const tryAgain = () => {
      if (place && !returnTo(place) && performance.now() < end) frame = requestAnimationFrame(tryAgain);
    };
    addEventListener('hashchange', () => requestAnimationFrame(tryAgain), { once: true });
  });
  for (const event of ['wheel', 'pointerdown', 'keydown'])
    addEventListener(event, () => cancelAnimationFrame(frame), { passive: true });
}
