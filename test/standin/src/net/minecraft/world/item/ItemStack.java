package net.minecraft.world.item;

/** One item. Its ID is interned, because the game's item types are compared by identity. */
public record ItemStack(String id) {
  public static final ItemStack EMPTY = new ItemStack("minecraft:air");

  public Object getItem() {
    return id.intern();
  }

  public boolean isEmpty() {
    return equals(EMPTY);
  }

  public ItemStack copy() {
    return new ItemStack(id);
  }
}
