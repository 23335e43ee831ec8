kernel.o: a\ b.c /usr/include/stdio.h \
 cost$$.h no\#1.h
