package net.minecraft.world.entity;

import net.minecraft.core.RegistryAccess;
import net.minecraft.network.chat.Component;
import net.minecraft.world.level.storage.TagValueInput;
import net.minecraft.world.level.storage.TagValueOutput;

public abstract class Entity {
  public abstract String getStringUUID();

  public abstract Component getName();

  public abstract void saveWithoutId(TagValueOutput output);

  public abstract void load(TagValueInput input);

  public abstract boolean isRemoved();

  public boolean isAlive() {
    return !isRemoved();
  }

  public RegistryAccess registryAccess() {
    return RegistryAccess.EMPTY;
  }
}
