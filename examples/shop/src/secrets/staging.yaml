databasePassword: ENC[AES256_GCM,data:A1S+M2tTPLq5zmJ1yqDVDlXA3yAfTmsP,iv:r5VWXoBHLDGxK8Q05n0Y8FK3NtUmY6b4TnTdHaT7lRA=,tag:LLVRZ4wyODT1IsTg6/FlWg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBncTZ3LzU2aFgvYVA5YnhJ
            bW1IMGoyQzY5MW5BdEdJbU4vdlN6S0ptTEhzCkFySTB5bG01WW9hVk1LdjY3NXRQ
            TjFmT3NkVlkwTEJQcktFWXU3QXNwK3cKLS0tIHgxMnpVK0VTTk1FYVVwUVVhODR2
            d1c3WFI3b1dXOUtkL3dlMEdGTXhpbHcKiSKv5ik5XR1xFpUOeB5DLljPEB8P9ew7
            P51D/pDSmHnHjydB4ekFQ/ndEonnb/usOZThy9GdIhTunEMiFVKbxA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1grat7tdzmkjdxqnxj20f85ep54jra6v0263z5y8zaupsv25aey7qzun24l
    lastmodified: "2026-12-29T04:38:45Z"
    mac: ENC[AES256_GCM,data:M32yAYJanhBq6N5f1a1t23n6jtq6QF/muZ6c/CmqTQjzWfVJwxGs7cPQZMb0HGDX0qtByk3U4r1t+OCfDPv5vdKZKYNfKl+rRuvEk5CiALqpKsgFxx0jWiMEB7xh5xkcJuLXfwbdkXSAE7HVbvZRt23rOtRLVK4+XmrAIrEls8g=,iv:amC3xs1Sh+KQUpv3K/QnVrApzlyy21ImhINsoHs96Hs=,tag:0n60j+YDr58KkZE0ihEIhA==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
