/* All that differs between the two sides. This is the base's; programs.py writes the head's. */
const unsigned extra_units = 0;
