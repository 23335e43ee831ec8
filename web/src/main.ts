/*! Plumbline's view. Includes uPlot, copyright Leon Sorokin. Both are under the MIT licence. */

import "uplot/dist/uPlot.min.css";
import "./style.css";
import { type Index, load } from "./data";
import { errorMessage } from "./dom";
import { startPage } from "./page";

const header = document.querySelector("header") as HTMLElement;
const main = document.querySelector("main") as HTMLElement;

load<Index>("data/index.js")
  .then((index) => startPage(header, main, index))
  .catch((error) => main.replaceChildren(errorMessage(error)));
