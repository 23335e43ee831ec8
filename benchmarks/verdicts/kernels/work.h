/* All that differs between two sides. The numbers lie in memory, so both sides run the same instructions. */
#pragma once

struct work {
    unsigned units; /* of a usual call, for the kernel whose calls are sized to the machine */
    unsigned extra; /* further work in every call, in thousandths */
    unsigned rare;  /* further work in the mean, in thousandths, which lies in one call of `period` */
    unsigned period;
    unsigned random; /* those calls come at random, not at each multiple of the period */
    unsigned block;  /* the elements that the blocked kernel works on at a time */
};

extern struct work work;
