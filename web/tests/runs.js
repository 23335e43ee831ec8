// Names for the run files of the browser tests.

import { createHash } from "node:crypto";

export const ODD_CASE = `odd/<img src=x onerror="alert(1)">/'q'="\\"/../行列=%2F`;
export const ODD_SUBJECT = `Drop the "blocking" </script><b>&amp; tidy</b> ✂`;
export const ODD_MACHINE = "lab <i>2</i> & #co";

export const commitId = (number) => createHash("sha1").update(String(number)).digest("hex");
