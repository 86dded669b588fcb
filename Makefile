# Only `test-real` and `bench` need more than rustup, git, make and a C compiler: Python 3.11.
BUILD := $(or $(CARGO_TARGET_DIR),$(CURDIR)/target)
SDK := $(BUILD)/venv-sdk
PEER := $(BUILD)/venv-peer
export TRW_PEER := $(PEER)/bin/trw-mcp
export TRW_SAMPLES ?= $(abspath ../shared/data/trw)

.PHONY: build demo test test-real lint lock lock-check bench install wasm-target

build: wasm-target
	cargo build --locked --workspace --all-targets

demo: build
	$(BUILD)/debug/examples/demo $(BUILD)/debug/trw-mcp

test: wasm-target
	cargo test --locked --workspace

test-real: build $(SDK)/ready $(PEER)/ready
	$(SDK)/bin/ruff check --no-cache tests/real
	$(SDK)/bin/ruff format --no-cache --check tests/real
	$(SDK)/bin/python tests/real/official_sdk.py $(BUILD)/debug/trw-mcp
	cargo test --locked --workspace --test real

lint: wasm-target
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --target wasm32-wasip2 --package 'trw-pack-*' --package 'test-pack-*' -- -D warnings

lock: build
	$(BUILD)/debug/trw-mcp pack lock

lock-check: build
	$(BUILD)/debug/trw-mcp pack lock --check

# `make bench ONLY=calls` runs one section.
bench: wasm-target $(PEER)/ready
	cargo bench --locked --bench bench -- $(ONLY)

install: wasm-target
	cargo install --locked --path host/cli

wasm-target:
	@rustup target list --installed | grep -qx wasm32-wasip2 || rustup target add wasm32-wasip2

$(SDK)/ready: tests/real/requirements.txt
$(PEER)/ready: tests/bench/requirements.txt
$(SDK)/ready $(PEER)/ready:
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $^
	touch $@
