databasePassword: ENC[AES256_GCM,data:vM04mNIY6sVSytO0L1gMP4nrf8LvVV7p,iv:O3pFEejUygwtNSMPLuMyyNn2DuGSO8uhHQwBIwViR1E=,tag:KTtImg55FzhWgi3LxVkrhA==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSAwdmZOS2N6NnFGazhXYTh1
            aVNMc1Q3elRWM0JXTVMwRjBSaW1WUWFtc2pZCjRxUzY2MFp6UnlsTEJVTEt3UXlj
            NUlmTTI4dHpJc1RrYlVNR3Q4VE5za0kKLS0tIGZwUkRsU0NMWHNjWVNaWXdqMWN4
            VWx5b29MTDhNWHBSZklIWWtCMjV3QW8KVGwNzYBWt0N9QVSM/HzI9g8KCQziU7sf
            uX/Q0Xn4qljTdYlM8wanr6hMRqvEG9KQLAma2AD5QQxXghAieYNCsg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1grat7tdzmkjdxqnxj20f85ep54jra6v0263z5y8zaupsv25aey7qzun24l
    lastmodified: "2026-12-29T04:38:45Z"
    mac: ENC[AES256_GCM,data:B+P3DWWD8brDBwOBBfu+jx6foSgD2ud9Jd6dJqhzdRnRnpsOaDFc9vwxcy4Gw2w/tLjJEP3mWexR35m3AEmtncsob4L8zjj5s1JN+GucUwAay7WweDAD0YwIPoZ1FW6hAkzVtlEvEcFcBLakX+JKcVf1hYRAzwrPcXBtA2gk8pM=,iv:3bm4dN+lmq2EbOGvY7FNGv6tVe3FzggOFIw4RjEp0xc=,tag:wf80AOg2X/lHu2B1APOoCw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
