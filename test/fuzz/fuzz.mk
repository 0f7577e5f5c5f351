# The extension with libFuzzer's coverage, AddressSanitizer and UBSan.
FUZZ_CC = clang-14
FUZZ_OBJS = $(SOURCES:%.c=build/fuzz/%.o) build/fuzz/test/fuzz/fuzz.o
FUZZ_FLAGS = -std=gnu11 -O1 -g -ffp-contract=off -fPIC -pthread -fno-strict-aliasing -MMD -MP \
	-fsanitize=address,undefined -fno-sanitize-recover=all -shared-libasan -Wno-ignored-attributes

# UBSan makes the unrolled kernels slow to compile, and the unit tests run them under it.
build/fuzz/src/core/kernels/%.o: FUZZ_FLAGS += -fno-sanitize=undefined

# Coverage of the mathematics would only distract from the parsers.
build/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(FUZZ_FLAGS) $(if $(filter src/core/%,$<),,-fsanitize=fuzzer-no-link) $(CPPFLAGS) -UNDEBUG -c $< -o $@

# Symbolic, or the sanitizer's empty coverage hooks would take the place of libFuzzer's.
build/nnmf_fuzz.so: $(FUZZ_OBJS)
	$(FUZZ_CC) $(FUZZ_FLAGS) -shared $^ -Wl,-Bsymbolic -Wl,--wrap=heap_allocate,--wrap=heap_release,--wrap=heap_end,--wrap=heap_fetch_slice,--wrap=message_encode \
		$$($(FUZZ_CC) -print-file-name=libclang_rt.fuzzer_no_main-$$(uname -m).a) -lstdc++ $(SHLIB_LINK) -o $@

# Starts the sanitizer before all else. Started from within another library's gettext call, it deadlocks.
build/asan_first.so:
	$(FUZZ_CC) $(FUZZ_FLAGS) -shared -Wl,-z,initfirst -x c /dev/null -o $@

-include $(FUZZ_OBJS:.o=.d)
