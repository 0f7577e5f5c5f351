# The C unit tests need no server. Each is built plain, and with AddressSanitizer and UBSan.
UNIT_NAMES = $(basename $(notdir $(wildcard test/unit/test_*.c)))
UNIT_SHARED = $(filter src/core/%,$(SOURCES)) src/host/pool.c src/host/blas_calls.c \
	src/input/text/markup.c src/input/text/splitter.c test/unit/harness.c
UNIT_FLAGS = $(NUMERIC_FLAGS) -g -Wall $(WERROR) -pthread -D_GNU_SOURCE -Isrc -MMD -MP

UNIT_VARIANTS = plain sanitized
UNIT_FLAGS_sanitized = -O1 -fsanitize=address,undefined -fno-sanitize-recover=all

define UNIT_RULES
build/$(1)/%.o: %.c
	@mkdir -p $$(@D)
	$$(CC) $$(UNIT_FLAGS) $$(UNIT_FLAGS_$(1)) -c $$< -o $$@

$(UNIT_NAMES:%=build/$(1)/%): build/$(1)/%: build/$(1)/test/unit/%.o $(UNIT_SHARED:%.c=build/$(1)/%.o)
	$$(CC) $$(UNIT_FLAGS) $$(UNIT_FLAGS_$(1)) $$^ $$(UNIT_LIBS_$(1)) -licuuc -ldl -lm -o $$@

unit-tests: $(UNIT_NAMES:%=build/$(1)/%)
-include $(UNIT_SHARED:%.c=build/$(1)/%.d) $(UNIT_NAMES:%=build/$(1)/test/unit/%.d)
endef

.PHONY: unit-tests
$(foreach variant,$(UNIT_VARIANTS),$(eval $(call UNIT_RULES,$(variant))))
