package net.minecraft.world.level.storage;

import net.minecraft.core.RegistryAccess;
import net.minecraft.nbt.CompoundTag;
import net.minecraft.util.ProblemReporter;

public record TagValueInput(CompoundTag tag) {
  public static TagValueInput create(ProblemReporter reporter, RegistryAccess registries, CompoundTag tag) {
    return new TagValueInput(tag);
  }
}
