EXTENSION = nnmf
EXTVERSION = 0.3.0

MODULE_big = nnmf
ROOT := $(dir $(firstword $(MAKEFILE_LIST)))
SOURCES = $(sort $(patsubst $(ROOT)%,%,$(wildcard $(ROOT)src/*/*.c $(ROOT)src/*/*/*.c \
	$(ROOT)src/*/*/*/*.c)))
OBJS = $(SOURCES:.c=.o)

DATA_built = nnmf--$(EXTVERSION).sql

REGRESS = $(sort $(basename $(notdir $(wildcard $(ROOT)sql/*.sql))))
REGRESS_OPTS = --inputdir=$(ROOT) --load-extension=nnmf --encoding=UTF8 --no-locale

# No contraction: only the kernels fuse operations, so one sample always rounds the same way.
NUMERIC_FLAGS = -std=gnu11 -O3 -ffp-contract=off -fno-math-errno
# Nothing reads the flags of exceptions, so loops that choose between numbers become vector code.
NUMERIC_FLAGS += -fno-trapping-math
# No wide vector is passed between files, and no pragma can silence gcc's note on their ABI.
NUMERIC_FLAGS += -Wno-psabi
PG_CPPFLAGS = -I$(ROOT)src '-DPGDLLEXPORT=__attribute__((visibility("default")))'
# The core's assertions, like the server's, are only for a server that was built with them.
PG_CPPFLAGS += $(if $(findstring --enable-cassert,$(shell $(PG_CONFIG) --configure)),,-DNDEBUG)
# The libraries that a fit loads, by name or by path, where they are not found by themselves.
PG_CPPFLAGS += $(foreach name,OPENBLAS_LIBRARY LAPACKE_LIBRARY,$(if $($(name)),'-D$(name)="$($(name))"'))
SHLIB_LINK = -pthread -licuuc -ldl -lm
EXTRA_CLEAN = build $(OBJS:.o=.d)

# "make papers" and "make bench" take DATA, which to PGXS means files to install.
DATA_SETS := $(DATA)
override DATA = $(sort $(patsubst $(ROOT)%,%,$(wildcard $(ROOT)sql/updates/*.sql)))

# Bitcode would only slow the build: nothing here is worth inlining into a query.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's build files are missing. Install the package postgresql-server-dev-N, or set PG_CONFIG)
endif
include $(PGXS)

override CFLAGS += $(NUMERIC_FLAGS) -pthread -fvisibility=hidden -MMD -MP \
	-Wno-declaration-after-statement $(WERROR)
-include $(OBJS:.o=.d)

# Builds outside the checkout, by "make -f", take only sources from it.
vpath %.c $(ROOT)
vpath %.control $(ROOT)
override VPATH =

HEADERS_AND_PACKAGES = postgres.h:postgresql-server-dev-$(MAJORVERSION) cblas.h:libopenblas-dev \
	lapacke.h:liblapacke-dev unicode/ubrk.h:libicu-dev

.PHONY: headers
headers:
	@for pair in $(HEADERS_AND_PACKAGES); do \
		echo "#include <$${pair%:*}>" | $(CC) $(CPPFLAGS) -E -x c - >/dev/null || { \
			echo "Install the package $${pair#*:}, or whichever has $${pair%:*} on your system." >&2; exit 1; }; \
	done

$(OBJS): %.o: %.c | headers
	@mkdir -p $(@D)
	$(COMPILE.c) -o $@ $<

nnmf--$(EXTVERSION).sql: $(sort $(wildcard $(ROOT)sql/extension/*.sql))
	cat $^ > $@

include $(wildcard $(ROOT)test/*/*.mk)

.PHONY: deb dist
deb: all
	+PG_CONFIG='$(PG_CONFIG)' scripts/build-deb $(EXTVERSION)

dist:
	@mkdir -p build
	git archive --prefix=nnmf-$(EXTVERSION)/ --output=build/nnmf-$(EXTVERSION).zip HEAD

.PHONY: papers bench bench-scale
papers bench:
	scripts/measure $@ '$(DATA_SETS)' $(ONLY)

bench-scale:
	scripts/measure scale
