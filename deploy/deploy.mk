# Containers and Kubernetes. See docs/deploy.md.
PARTS = gateway genre segments liveness identify hits library tools
TAG ?= $(shell git rev-parse --short HEAD)
OVERLAY ?= postgres
IMAGE = $(if $(REGISTRY),$(REGISTRY:/=)/)tonearm-$$part:$(TAG)
CHECK_TOOLS ?= $(CURDIR)/build/deploy-tools

ifneq ($(filter push manifests cluster,$(MAKECMDGOALS)),)
ifeq ($(REGISTRY),)
$(error Name a registry, as in: make $(MAKECMDGOALS) REGISTRY=ghcr.io/you)
endif
endif

.PHONY: up down reset-password images push secrets manifests cluster check-deploy

up:  ## the compose stack on http://127.0.0.1:8000; PORT=9000 moves it
	@sh deploy/compose.sh up

down:  ## stops it, and keeps its data
	@sh deploy/compose.sh down

reset-password:  ## lets a new .env into the stack's database
	@sh deploy/compose.sh reset-password

images:  ## PLATFORM=linux/amd64 builds for another processor than this one
	for part in $(PARTS); do \
		docker build --file deploy/Dockerfile --build-arg PART=$$part --tag $(IMAGE) $(PLATFORM:%=--platform %) \
			--target $$([ $$part = tools ] && echo tools || echo server) . || exit; \
	done

push: $(filter images,$(MAKECMDGOALS))
	for part in $(PARTS); do docker push $(IMAGE) || exit; done

secrets:  ## in kubectl's current cluster; set DATABASE_URL for an external database
	@sh deploy/secrets.sh cluster

manifests:
	@sh deploy/manifests.sh $(OVERLAY) $(REGISTRY) $(TAG)

cluster:  ## applies the manifests and waits for the pods
	@sh deploy/cluster.sh $(OVERLAY) $(REGISTRY) $(TAG)

check-deploy: $(VENV)/.dev $(CHECK_TOOLS)/.ready  ## as root on Debian, with micromamba
	PATH="$(CHECK_TOOLS)/conda/bin:$(CHECK_TOOLS)/python/bin:$$PATH" CHECK_TOOLS="$(CHECK_TOOLS)" \
		$(BIN)/pytest $(or $(ARGS),tests/deploy/check_*.py)

$(CHECK_TOOLS)/.ready: tests/deploy/fetch_tools.sh
	PYTHON=$(BIN)/python sh $< $(@D)
	@touch $@
