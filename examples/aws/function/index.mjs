export async function handler(event) {
  const keys = (event.Records ?? []).map((record) => record.body);
  console.log(`resizing ${keys.length} uploads in ${process.env.BUCKET}`);
  return { resized: keys };
}
