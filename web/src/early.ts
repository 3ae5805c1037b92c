// The page's first script. vite.config.ts puts it inside index.html, so that the sockets connect while the app loads.
import { loadEarlySockets, openEarly, saveEarlySockets } from "./core/sockets";

try {
  const sockets = loadEarlySockets();
  openEarly(sockets);
  // An early call serves one start only: a relay that has seen its id could answer it again with old cards.
  saveEarlySockets(sockets.map(({ address }) => ({ address })));
} catch (error) {
  console.warn(error); // The app connects in any case, only later.
}
