/*! Plumbline's view, under the MIT licence. */

import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/parts.css";
import "./styles/diff.css";
import { casePage } from "./case/page";
import { commitPage } from "./commit/page";
import { machinesPage } from "./machines/page";
import { overviewPage } from "./overview/page";
import { startShell } from "./shell/shell";
import { suitePage } from "./suite/page";

startShell({ overview: overviewPage, commit: commitPage, suite: suitePage, case: casePage, machines: machinesPage });
