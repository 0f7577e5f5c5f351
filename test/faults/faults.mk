# The extension's own objects, linked so that test/tap/faults.pl can make any allocation fail.
FAULTY_CALLS = palloc palloc0 pstrdup pnstrdup MemoryContextAlloc MemoryContextAllocZero MemoryContextAllocExtended \
	AllocSetContextCreateInternal pthread_create mmap munmap

build/nnmf_faults.so: test/faults/faults.c $(OBJS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) -shared $(filter %.c %.o,$^) $(FAULTY_CALLS:%=-Wl,--wrap=%) $(SHLIB_LINK) -o $@
