BUILD ?= build
CFLAGS ?= -O3

# An archive is linked into a shared library for timing, so it needs -fPIC.
$(BUILD)/libfir.a: fir.c fir.h
	mkdir -p $(BUILD)
	$(CC) $(CFLAGS) -fPIC -c fir.c -o $(BUILD)/fir.o
	$(AR) rcsD $@ $(BUILD)/fir.o
