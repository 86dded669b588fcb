# Only `test-real` and `bench` need more than rustup, git, make and a C compiler: Python 3.11 and
# the Debian packages in tests/real/debian-packages.txt, and for `test-real` also Node 22 or
# micromamba to install it.
BUILD := $(or $(CARGO_TARGET_DIR),$(CURDIR)/target)
SDK := $(BUILD)/venv-sdk
PEER := $(BUILD)/venv-peer
NODE := $(BUILD)/node
DEBIAN := $(BUILD)/debian
export TRW_PEER := $(PEER)/bin/trw-mcp
export TRW_STELLARIS ?= $(abspath ../shared/data/stellaris)
export TRW_SAMPLES ?= $(abspath ../shared/data/trw)

PROFILE ?= release
MATURIN ?= maturin
HOST = $(shell rustc --print host-tuple)
RELEASE = trw-mcp-$(shell cargo pkgid --package trw-mcp | sed 's/.*[\#@]//')-$(HOST)

.PHONY: build demo test test-real soak fuzz lint deny lock lock-check reference bench start-up-order
.PHONY: install archive wheel wasm-target

build: wasm-target
	cargo build --locked --workspace --all-targets

demo: build
	$(BUILD)/debug/examples/demo $(BUILD)/debug/trw-mcp

test: wasm-target
	cargo test --locked --workspace

test-real: export PATH := $(NODE)/runtime/bin:$(PATH)
test-real: export PYTHONDONTWRITEBYTECODE := 1
test-real: export TRW_BINARY := $(BUILD)/debug/trw-mcp
test-real: export TRW_NODE_MODULES := $(NODE)/node_modules
test-real: export TRW_CONFORMANCE_PACK := $(BUILD)/packs/wasm32-wasip2/pack/test_pack_conformance.wasm
test-real: export TRW_WORDPRESS := $(DEBIAN)/usr/share/wordpress
test-real: export TRW_MYPY := $(SDK)/bin/mypy
test-real: export TRW_MATURIN := $(SDK)/bin/maturin
test-real: build $(SDK)/ready $(PEER)/ready $(NODE)/ready $(DEBIAN)/ready
	$(SDK)/bin/ruff check --no-cache --config tests/ruff.toml tests packs
	$(SDK)/bin/ruff format --no-cache --config tests/ruff.toml --check tests packs
	$(SDK)/bin/python tests/real/official_sdk.py $(BUILD)/debug/trw-mcp
	cargo build --locked --profile pack --target wasm32-wasip2 --target-dir $(BUILD)/packs --package 'test-pack-*'
	python3 tests/real/offline.py python3 -m unittest discover --verbose --start-directory tests/real
	cargo test --locked --workspace --test e2e http::
	cargo test --locked --workspace --test real

soak: wasm-target
	TRW_SOAK_CALLS=100000 cargo test --locked --release --test e2e soak:: -- --nocapture

# `make fuzz ONLY=symbols SECONDS=600`. These flags give libFuzzer its coverage on stable Rust.
fuzz: export RUSTFLAGS := -Cpasses=sancov-module -Copt-level=2 \
	$(addprefix -Cllvm-args=-sanitizer-coverage-,level=4 inline-8bit-counters pc-table trace-compares)
fuzz:
	cargo build --locked --package trw-fuzz --features fuzz --target $(HOST) --target-dir $(BUILD)/fuzz
	for name in $(or $(ONLY),$(basename $(notdir $(wildcard tests/fuzz/src/bin/*.rs)))); do \
		mkdir -p $(BUILD)/fuzz/inputs/$$name && $(BUILD)/fuzz/$(HOST)/debug/$$name $(BUILD)/fuzz/inputs/$$name \
			-max_total_time=$(or $(SECONDS),180) -timeout=5 -artifact_prefix=$(BUILD)/fuzz/$$name- || exit; \
	done

deny: export PATH := $(PATH):$(BUILD)/deny/bin
deny:
	command -v cargo-deny || micromamba create --quiet --yes --prefix $(BUILD)/deny --channel conda-forge cargo-deny
	cargo deny --workspace --locked check licenses sources

lint: wasm-target
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --features trw-fuzz/fuzz -- -D warnings
	cargo clippy --locked --target wasm32-wasip2 --package 'trw-pack-*' --package 'test-pack-*' -- -D warnings

lock: build
	$(BUILD)/debug/trw-mcp pack lock

lock-check: build
	$(BUILD)/debug/trw-mcp pack lock --check

# In a folder with no config of its own. `make test` fails while the pages are out of date.
reference: build
	for page in tools config; do \
		HOME=$(BUILD) $(BUILD)/debug/trw-mcp --workspace wit reference $$page > docs/reference/$$page.md; \
	done

# `make bench ONLY=calls` runs one section.
bench: wasm-target $(PEER)/ready
	@test -z "$$TRW_HYPER_MCP" || rustup target add wasm32-unknown-unknown
	cargo bench --locked --bench bench -- $(ONLY)

# Needs valgrind. Run it when the benchmark's idle memory has crept up.
start-up-order: wasm-target
	cargo rustc --locked --release --bin trw-mcp -- -C strip=none
	python3 tests/bench/start_up_order.py $(BUILD)/release/trw-mcp host/cli/start-up.ld

install: wasm-target
	cargo install --locked --path host/cli

# Both are written to target/dist.
archive: wasm-target
	cargo install --locked --path host/cli --profile $(PROFILE) --root $(BUILD)/$(RELEASE) --no-track --force
	mv $(BUILD)/$(RELEASE)/bin/* $(BUILD)/$(RELEASE) && rmdir $(BUILD)/$(RELEASE)/bin
	cp -R README.md LICENSE-* docs wit $(BUILD)/$(RELEASE)
	cargo tree --locked --edges normal --prefix none --format '{p}: {l}' --package trw-mcp --package 'trw-pack-*' \
		| grep -v '(/\|(\*)' | sort -u > $(BUILD)/$(RELEASE)/THIRD-PARTY.txt
	mkdir -p $(BUILD)/dist && tar -czf $(BUILD)/dist/$(RELEASE).tar.gz -C $(BUILD) $(RELEASE)

wheel: wasm-target
	$(MATURIN) build --profile $(PROFILE) --out $(BUILD)/dist

wasm-target:
	@rustup target list --installed | grep -qx wasm32-wasip2 || rustup target add wasm32-wasip2

$(NODE)/ready: tests/real/package.json
	mkdir -p $(NODE)
	node -e 'process.exit(+(parseInt(process.versions.node) < 22))' \
		|| micromamba create --quiet --yes --prefix $(NODE)/runtime --channel conda-forge nodejs=22
	cp $< $(NODE)
	cd $(NODE) && npm install --ignore-scripts --no-audit --no-fund --no-package-lock
	touch $@

# Unpacked, and not installed: it is only files to deploy.
$(DEBIAN)/ready:
	mkdir -p $(DEBIAN)
	cd $(DEBIAN) && apt-get download --quiet wordpress && dpkg-deb --extract wordpress_*.deb .
	touch $@

$(SDK)/ready: tests/real/requirements.txt
$(PEER)/ready: tests/bench/requirements.txt
$(SDK)/ready $(PEER)/ready:
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $^
	touch $@
