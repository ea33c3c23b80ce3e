package aws

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

func (c checker) limits(hasBucket bool) {
	const split = "move part of it into a nestedStack"
	for _, limit := range []struct {
		section string
		most    int
	}{
		{"Resources", template.MaxResources},
		{"Parameters", template.MaxEntries},
		{"Mappings", template.MaxEntries},
		{"Outputs", template.MaxEntries},
	} {
		if entries := c.Document.Get(limit.section).Fields(); len(entries) > limit.most {
			c.Errorf(c.place(limit.section, entries[limit.most].Key), "the template has %d %s, and CloudFormation's limit is %d",
				len(entries), strings.ToLower(limit.section), limit.most).WithHint(split)
		}
	}
	size := len(template.Encode(c.Document))
	if size <= template.MaxInlineBytes {
		return
	}
	var largest value.Field
	most := 0
	for _, f := range c.Document.Get("Resources").Fields() {
		if n := len(f.Value.JSON()); n > most {
			largest = f
			most = n
		}
	}
	if site := c.place("Resources", largest.Key); size > template.MaxBytes {
		c.Errorf(site, "the template has %d bytes, and CloudFormation's size limit is 1 MB (%d bytes); its largest resource is %s",
			size, template.MaxBytes, largest.Key).WithHint(split)
	} else if !hasBucket {
		c.Warningf(source.Span{}, "the template has %d bytes, and above 51,200 it can be applied only through a bucket", size).
			WithHint("set aws.profiles.<env>.templateBucket")
	}
}
