package workload

import (
	"strconv"
	"strings"
)

// Annotations that change how a workload runs.
const (
	AnnotationMemoryRequest = "yah.placement.memory-request-mb"
	AnnotationTaint         = "yah.placement.requires-taint"
	AnnotationForge         = "yah.forge"
	AnnotationNetwork       = "yah.network"
	AnnotationSandbox       = "yah.sandbox"
	AnnotationExec          = "yah.exec"
)

// InfraTier is the tier that may reach into its machine.
const InfraTier = "infra"

// EffectiveArchetype returns the archetype as written. Without one, a volume
// makes an appliance, never restarting makes a job, and the rest are servers.
func (s *Spec) EffectiveArchetype() Archetype {
	switch {
	case s.Archetype != "":
		return s.Archetype
	case len(s.Volumes) > 0:
		return Appliance
	case s.RestartPolicy.When == RestartNever:
		return Job
	}
	return Server
}

// MemoryRequestMB returns the memory that placement reserves: resources.memory_request_mb,
// else the annotation if it can be read, else the ceiling.
func (s *Spec) MemoryRequestMB() uint32 {
	if s.Resources.MemoryRequestMB != nil {
		return *s.Resources.MemoryRequestMB
	}
	annotated := strings.TrimPrefix(strings.TrimSpace(s.Annotations[AnnotationMemoryRequest]), "+")
	if mb, err := strconv.ParseUint(annotated, 10, 32); err == nil {
		return uint32(mb)
	}
	return s.Resources.MemoryMB
}
