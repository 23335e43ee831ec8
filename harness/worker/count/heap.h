#pragma once

/* Fills the heap's holes, and has its free part start at a page, so that later blocks lie alike in every process. */
void heap_settle(void);
