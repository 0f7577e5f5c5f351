# The C unit tests need no server. Each is built plain, and with AddressSanitizer and UBSan.
# The pool's is also built with ThreadSanitizer.
UNIT_NAMES = $(basename $(notdir $(wildcard test/unit/test_*.c)))
UNIT_SHARED = $(filter src/core/%,$(SOURCES)) src/host/pool.c src/host/blas_calls.c \
	src/util/arena.c \
	$(patsubst %,src/input/text/%.c,addresses boilerplate characters entities entity_names hiding markup negation normalizer splitter terminal_codes) test/unit/harness.c
UNIT_FLAGS = $(NUMERIC_FLAGS) -g -Wall $(WERROR) -pthread -D_GNU_SOURCE -Isrc -MMD -MP

UNIT_VARIANTS = plain sanitized threads
UNIT_FLAGS_sanitized = -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_FLAGS_threads = -O1 -fsanitize=thread
UNIT_ONLY_threads = test_pool

define UNIT_RULES
build/$(1)/%.o: %.c
	@mkdir -p $$(@D)
	$$(CC) $$(UNIT_FLAGS) $$(UNIT_FLAGS_$(1)) -c $$< -o $$@

$(UNIT_NAMES:%=build/$(1)/%): build/$(1)/%: build/$(1)/test/unit/%.o $(UNIT_SHARED:%.c=build/$(1)/%.o)
	$$(CC) $$(UNIT_FLAGS) $$(UNIT_FLAGS_$(1)) $$^ $$(UNIT_LIBS_$(1)) -licuuc -ldl -lm -o $$@

unit-tests: $(addprefix build/$(1)/,$(or $(UNIT_ONLY_$(1)),$(UNIT_NAMES)))
-include $(UNIT_SHARED:%.c=build/$(1)/%.d) $(UNIT_NAMES:%=build/$(1)/test/unit/%.d)
endef

.PHONY: unit-tests
$(foreach variant,$(UNIT_VARIANTS),$(eval $(call UNIT_RULES,$(variant))))
