// The parts that the first paint does not need.

import { startActivity } from "./activity.js";
import { startKeyboard } from "./keyboard.js";
import { startPanel } from "./panel.js";
import { startReview } from "./review.js";
import { set, state } from "./state.js";

startPanel();
startReview();
startActivity();
startKeyboard();
// For what was clicked in the meantime, or restored by a reload.
set({ selected: state.selected, revision: state.revision });
document.body.ariaBusy = "false";
