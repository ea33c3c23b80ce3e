import { Azure, Concat, StorageAccountSecure, UniqueString, output } from "@intentius/chant-lexicon-azure";

// Whatever a file exports is a resource of the project. A composite gives it safe settings.
export const files = StorageAccountSecure({
  // The name of a storage account is global, so it gets a suffix of its own.
  name: Concat("files", UniqueString(Azure.ResourceGroupId)),
  sku: "Standard_ZRS",
});

export const accountId = output(files.storageAccount.id, "accountId");
