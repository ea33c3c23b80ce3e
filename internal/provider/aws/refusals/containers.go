package refusals

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// fargateMemory holds, for each number of CPU units, the least and the most MiB, and the step between them.
// https://docs.aws.amazon.com/AmazonECS/latest/developerguide/task-cpu-memory-error.html
var fargateMemory = map[float64]struct{ least, most, step int }{
	256: {512, 2048, 1024}, 512: {1024, 4096, 1024}, 1024: {2048, 8192, 1024}, 2048: {4096, 16384, 1024},
	4096: {8192, 30720, 1024}, 8192: {16384, 61440, 4096}, 16384: {32768, 122880, 8192},
}

func (c *checker) task(p value.Value) {
	containers := p.Get("ContainerDefinitions")
	c.Unique(containers, "Name")
	inessential := func(container value.Value) bool { return is(container.Get("Essential"), "false") }
	if n := len(containers.Items()); n > 0 && len(slices.DeleteFunc(slices.Clone(containers.Items()), inessential)) == 0 {
		c.Field(p, "ContainerDefinitions", "must hold an essential container")
	}
	for _, container := range plainItems(containers) {
		c.taskContainer(container, p)
	}
	if slices.Contains(p.Get("RequiresCompatibilities").Strings(), "FARGATE") {
		c.fargate(p)
	}
}

func (c *checker) taskContainer(container, task value.Value) {
	c.notAbove(container, "MemoryReservation", "Memory")
	if above(container.Get("Memory"), task.Get("Memory")) {
		c.Field(container, "Memory", "is above that of the task")
	}
	if c.lacks(task, "Memory") {
		c.atLeastOne(container, "Memory", "MemoryReservation")
	}
	if logs := container.Get("LogConfiguration"); is(logs.Get("LogDriver"), "awslogs") {
		c.require(logs, "for awslogs", "Options")
		c.require(logs.Get("Options"), "for awslogs", "awslogs-group", "awslogs-region")
	}
	if c.given(container.Get("Secrets")) {
		c.require(task, "to read a container's Secrets", "ExecutionRoleArn")
	}
	for _, port := range plainItems(container.Get("PortMappings")) {
		host := port.Get("HostPort")
		differs := above(host, port.Get("ContainerPort")) || above(port.Get("ContainerPort"), host)
		if differs && !is(host, "0") && is(task.Get("NetworkMode"), "awsvpc", "host") {
			c.Field(port, "HostPort", "must equal ContainerPort in this NetworkMode")
		}
	}
	volumes := task.Get("Volumes")
	for _, mount := range plainItems(container.Get("MountPoints")) {
		name := text(mount.Get("SourceVolume"))
		mayBeIt := func(volume value.Value) bool {
			return text(volume.Get("Name")) == "" || text(volume.Get("Name")) == name
		}
		if name != "" && !c.partial && volumes.Object() == nil && !slices.ContainsFunc(volumes.Items(), mayBeIt) {
			c.Field(mount, "SourceVolume", "is not among the task's Volumes")
		}
	}
}

func (c *checker) fargate(p value.Value) {
	c.require(p, "on Fargate", "Cpu", "Memory", "NetworkMode")
	c.oneOf(p, "NetworkMode", "awsvpc")
	cpu, knownCPU := number(p.Get("Cpu"))
	memory, knownMemory := number(p.Get("Memory"))
	sizes, offered := fargateMemory[cpu]
	const largest = 16384 // larger sizes are left to the service
	switch mib := int(memory); {
	case !knownCPU, cpu > largest:
	case !offered:
		c.Field(p, "Cpu", "must be 256, 512, 1024, 2048, 4096, 8192 or 16384 on Fargate")
	case !knownMemory, mib == sizes.least:
	case mib < sizes.least, mib > sizes.most, mib%sizes.step != 0:
		c.Field(p, "Memory", "must be from %d to %d, in steps of %d, for this Cpu on Fargate", sizes.least, sizes.most, sizes.step)
	}
}

func (c *checker) taskService(p value.Value) {
	c.atMostOne(p, "LaunchType", "CapacityProviderStrategy")
	task := c.declared(p.Get("TaskDefinition"), "AWS::ECS::TaskDefinition").Get("Properties")
	inVPC := is(task.Get("NetworkMode"), "awsvpc") || is(p.Get("LaunchType"), "FARGATE")
	// With an external controller, each task set has its own network.
	if inVPC && c.lacks(p, "DeploymentController") {
		c.require(p, "for a task in the NetworkMode awsvpc", "NetworkConfiguration")
	}
	containers := task.Get("ContainerDefinitions").Items()
	for _, balancer := range plainItems(p.Get("LoadBalancers")) {
		name := text(balancer.Get("ContainerName"))
		mayBeIt := func(container value.Value) bool {
			return text(container.Get("Name")) == "" || text(container.Get("Name")) == name
		}
		if name != "" && len(containers) > 0 && !slices.ContainsFunc(containers, mayBeIt) {
			c.Field(balancer, "ContainerName", "is not a container of the task")
		}
	}
}
