"""The former name of `caches.cached_on_owner`, for the modules that still import it."""

from bindlens.caches import cached_on_owner

kept_on_declaration = cached_on_owner
